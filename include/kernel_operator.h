// Ascend C. A PTO file gets only the calls that such files borrow, since the two languages share many names.
#pragma once

// Programs rely on the toolkit's header to bring these in.
#include <algorithm>
#include <cstring>
#include <vector>

#include "ascend_c/borrowed.hpp"

#ifdef __TILEPOD_ASCEND_C__
#include "ascend_c/arithmetic.hpp"
#include "ascend_c/copies.hpp"
#include "ascend_c/cube.hpp"
#include "ascend_c/dumps.hpp"
#include "ascend_c/library/mathematics.hpp"
#include "ascend_c/library/shapes.hpp"
#include "ascend_c/library/softmax.hpp"
#include "ascend_c/pipe.hpp"
#include "ascend_c/rearrangements.hpp"
#include "ascend_c/reductions.hpp"
#include "ascend_c/registers.hpp"
#include "ascend_c/scalar.hpp"
#include "ascend_c/selections.hpp"
#include "ascend_c/synchronisation.hpp"
#include "ascend_c/tensor_list.hpp"
#endif
