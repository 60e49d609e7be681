/* Classes, members and loaders in the words of HotSpot's error messages. The text lives in `texts`. */
#pragma once

#include "vm/model/class.h"

/* java.lang.String */
const char *describe_class(struct arena *texts, const struct class *class);
const char *describe_name(struct arena *texts, struct utf8 internal_name);
/* "class", "abstract class" or "interface" */
const char *describe_kind(const struct class *class);
/* void p.C.run(int), or without the class when it is NULL */
const char *describe_signature(struct arena *texts, const struct class *class, const struct symbol *name,
                               const struct symbol *descriptor);
const char *describe_method(struct arena *texts, const struct method *method);
/* 'app' */
const char *describe_loader(struct arena *texts, const struct loader *loader);
/* "p.C is in unnamed module of loader 'app'", and with `parent` ", parent loader 'platform'" */
const char *describe_place(struct arena *texts, const struct class *class, bool parent);
/* "A and B are in ..." when they share a module, else both places */
const char *describe_places(struct arena *texts, const struct class *a, const struct class *b);
/* Both places, with parents */
const char *describe_lineages(struct arena *texts, const struct class *a, const struct class *b);
/* A throwable's detail message, or NULL */
const char *describe_message(struct arena *texts, const struct object *throwable);
