// The 950's threads.
#pragma once

#error "tilepod does not support the 950's SIMT code"
