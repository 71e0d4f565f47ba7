#pragma once

// Installed programs include the scene by this name.
#include "core/model/scene.h"
