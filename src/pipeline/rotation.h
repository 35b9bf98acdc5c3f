/* The spectra of one recipe and fold in their principal coordinates. Nothing is cut off, so a
 * method that ROTATES finds there what it would in the spectra, and one eigendecomposition serves
 * all such methods, counts, ridges and inner folds. */
#pragma once

#include "pipeline/pipeline.h"

/** Learns the steps and the axes from the members of the request's set that `labels` marks. The
 * result holds every member, and is for Request.set. */
MUST_USE bool rotate(const Request *request, const int *labels, SpectrumSet *rotated, Error *err);

/** Rough seconds on one core. */
double rotation_cost(const Variant *variant, double points, double samples, double training);
