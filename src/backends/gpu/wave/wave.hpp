#pragma once

// All that a kernel includes. RELUME_KERNEL(name, threads, Arguments) declares one, with a parameter called
// `arguments`.
#include "backends/gpu/wave/elementwise.hpp"
#include "backends/gpu/wave/exchange.hpp"
#include "backends/gpu/wave/products.hpp"
