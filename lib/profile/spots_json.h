/* The key "spots" of an entry in a profile's file. */
#ifndef GFLOPS_PROFILE_SPOTS_JSON_H
#define GFLOPS_PROFILE_SPOTS_JSON_H

#include "lib/profile/field.h"
#include "lib/profile/json_writer.h"

void gflops_spots_save(gflops_json *json, const gflops_entry *entry);
bool gflops_spots_load(const gflops_field *object, gflops_entry *entry);

#endif
