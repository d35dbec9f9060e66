#include "gpu/engine.hpp"
