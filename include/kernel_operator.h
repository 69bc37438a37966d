// Ascend C. A PTO file gets only the calls that such files borrow, since the two languages share many names.
#pragma once

// `tilepod cc` tells the languages apart by the whole text, which an editor cannot.
#if defined(__TILEPOD_EDITOR__) && !defined(__TILEPOD_EDITS_PTO__) && !defined(TILEPOD_TILE_TAG)
#define __TILEPOD_ASCEND_C__ 1
#endif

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
#include "ascend_c/hccl.hpp"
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
