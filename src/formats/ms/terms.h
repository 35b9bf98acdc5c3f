/* The terms of the PSI-MS vocabulary that matter for reading mzML. */
#pragma once

#include "formats/ms/binary.h"
#include "formats/ms/selection.h"
#include "io/xml.h"

typedef enum { CONTENT_UNSTATED, CONTENT_MS1, CONTENT_MSN, CONTENT_LIGHT } Content;

/** What the cvParams of a spectrum, an array or a group state; zero where they are silent. */
typedef struct {
    int level;
    Content content;
    IonMode mode;
    bool profile;
    double scanned[2];
    char analyser[SCAN_NAME_SIZE];
    ArrayKind array;
    ValueType type;
    bool zlib;
    const char *unsupported; /* the name of a compression that is not read */
} Terms;

MUST_USE bool terms_read(Terms *terms, const XmlElement *parameter, Error *err);
/** Adds whatever a referenced group states. */
void terms_merge(Terms *terms, const Terms *group);
