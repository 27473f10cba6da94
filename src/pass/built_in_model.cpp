#include "pass/built_in_model.hpp"

namespace relume::pass {

Bytes built_in_model() { return {}; }

}  // namespace relume::pass
