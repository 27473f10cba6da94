#pragma once

#include "backends/gpu/wave/elementwise.hpp"
#include "backends/gpu/wave/exchange.hpp"
#include "backends/gpu/wave/products.hpp"

// All that a kernel includes. Its one parameter is called `arguments`.
#define RELUME_KERNEL(name, threads, Arguments) RELUME_BOUNDED_KERNEL(name, threads, 1, Arguments)
