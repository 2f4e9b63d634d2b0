/* Sinew: automatic rigging, skinning, retargeting and soft bodies. base.h states the rules of the whole API. */
#ifndef SINEW_H
#define SINEW_H

#include "aids.h"
#include "anatomy.h"
#include "animation.h"
#include "base.h"
#include "binding.h"
#include "clip.h"
#include "deform.h"
#include "envelope.h"
#include "export.h"
#include "geometry.h"
#include "markers.h"
#include "model.h"
#include "modifiers.h"
#include "picture.h"
#include "posing.h"
#include "preview.h"
#include "project.h"
#include "quality.h"
#include "render.h"
#include "retarget.h"
#include "rig.h"
#include "sample.h"
#include "scene.h"
#include "skeleton.h"
#include "soft.h"
#include "soft_world.h"
#include "twist.h"
#include "weights.h"

#endif
