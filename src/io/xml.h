/* Streaming XML. Nothing is fetched, and a document type, which could define entities, is refused.
 */
#pragma once

#include "io/source.h"

enum { XML_MAX_DEPTH = 64 };

/** Valid during the call that receives it. Names have no namespace prefix. */
typedef struct {
    const char *name;
    int depth; /* the root's is 0 */
    int attribute_count;
    const unsigned char **attributes;
} XmlElement;

/** Any callback may be NULL. Returning false, with the error set, ends the parse. */
typedef struct {
    bool (*start)(void *user, const XmlElement *element, Error *err);
    bool (*end)(void *user, const char *name, Error *err);
    /** Text arrives in pieces of any size, without a terminator. */
    bool (*text)(void *user, Bytes text, Error *err);
    void *user;
} XmlHandler;

/** The value, without a terminator; its data are NULL if the element lacks the attribute. */
Bytes xml_attribute(const XmlElement *element, const char *name);
/** The same as text for the caller to free; "" if the element lacks it. */
char *xml_attribute_copy(const XmlElement *element, const char *name);
bool xml_attribute_is(const XmlElement *element, const char *name, const char *value);

/** Supplies bytes as source_read does. */
typedef ptrdiff_t (*XmlReader)(void *stream, void *buffer, size_t size, Error *err);

/** Faults of the XML itself name their line. The monitor, which may be NULL, can stop the parse. */
MUST_USE bool xml_parse_stream(XmlReader read, void *stream, const XmlHandler *handler,
                               const Monitor *monitor, Error *err);
MUST_USE bool xml_parse(Source *source, const XmlHandler *handler, const Monitor *monitor,
                        Error *err);
