#include "profile/units.h"
