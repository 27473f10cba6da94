#pragma once

#include "base/files.hpp"

// What each fuzz target defines: true if the input was accepted. It may refuse, but never crash or throw.
bool accepts(relume::Bytes input);
