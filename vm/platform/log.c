/* -Xlog:selections:output:decorators:options */
#include "vm/platform/log.h"

#include "vm/platform/arguments.h"
#include "vm/platform/flags.h"
#include "vm/platform/log_output.h"
#include "vm/platform/mutex.h"

#include <string.h>
#include <unistd.h>

enum { DEFAULT_FILE_COUNT = 5, MOST_FILES = 1000 };
#define DEFAULT_FILE_SIZE (20 * MIB)

/* Launch scripts name these, so they are no error even where nothing is written to them. */
static const char hotspot_tags[] =
    "add,age,alloc,annotation,arguments,attach,barrier,biasedlocking,blocks,bot,breakpoint,bytecode,cds,"
    "census,class,classhisto,cleanup,codecache,compaction,compilation,condy,constantpool,constraints,"
    "container,coops,cpu,cset,data,datacreation,dcmd,decoder,defaultmethods,director,dump,dynamic,ergo,"
    "event,exceptions,exit,fingerprint,free,freelist,gc,handshake,hashtables,heap,humongous,ihop,iklass,"
    "indy,init,inlining,install,interpreter,itables,jfr,jit,jni,jvmci,jvmti,lambda,library,liveness,load,"
    "loader,logging,malloc,map,mark,marking,membername,memops,metadata,metaspace,methodcomparator,"
    "methodhandles,mirror,mmu,module,monitorinflation,monitormismatch,nestmates,nmethod,nmt,normalize,numa,"
    "objecttagging,obsolete,oldobject,oom,oopmap,oops,oopstorage,os,owner,pagesize,parser,patch,path,perf,"
    "periodic,phases,plab,placeholders,preorder,preview,promotion,protectiondomain,ptrqueue,purge,record,"
    "redefine,ref,refine,region,reloc,remset,resolve,safepoint,sampling,scavenge,sealed,setting,smr,"
    "stackbarrier,stackmap,stacktrace,stackwalk,start,startup,startuptime,state,stats,streaming,stringdedup,"
    "stringtable,subclass,survivor,suspend,sweep,symboltable,system,table,task,thread,throttle,time,timer,"
    "tlab,tracking,trimnative,unload,unshareable,update,valuebasedclasses,verification,verify,vmmutex,"
    "vmoperation,vmthread,vtables,vtablestubs,workgang";

static const struct {
    const char *name, *abbreviation;
} decorators[] = {
#define X(name, abbreviation) { #name, #abbreviation },
    LOG_DECORATORS(X)
#undef X
};

#define ALL_AT_WARNING { [0 ... LOG_TAG_SET_COUNT - 1] = LOG_WARNING }

uint8_t log_levels[LOG_TAG_SET_COUNT] = ALL_AT_WARNING;

static struct mutex lock;
static struct log_output standard_error = { NULL, "stderr", { 0 }, DEFAULT_DECORATORS, .fd = STDERR_FILENO };
static struct log_output standard_output = { &standard_error, "stdout", ALL_AT_WARNING, DEFAULT_DECORATORS,
                                             .fd = STDOUT_FILENO };
static struct log_output *outputs = &standard_output;

void log_write(enum log_level level, enum log_tag_set tag_set, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *message = must_vformat(format, arguments);
    va_end(arguments);
    /* A class's name may hold anything, and must neither forge a line nor command a terminal. */
    for (char *at = message; *at; at++)
        if ((uint8_t)*at < ' ' || *at == '\x7f' || (*at == '\xc2' && (uint8_t)at[1] < 0xa0))
            *at = '?';
    MUTEX_SCOPE(&lock);
    for (struct log_output *output = outputs; output; output = output->next)
        if (output->levels[tag_set] >= level)
            log_output_write(output, level, tag_set, message);
}

static bool list_has(const char *list, const char *word)
{
    AUTO_FREE char *padded = must_format(",%s,", list), *wanted = must_format(",%s,", word);
    return strcasestr(padded, wanted);
}

static size_t count_parts(const char *text, char separator)
{
    size_t count = 1;
    for (; *text; text++)
        count += *text == separator;
    return count;
}

/* `tags` is such as "gc+heap" or "gc*". */
static bool match_tags(char *tags, bool matches[LOG_TAG_SET_COUNT], struct error *err)
{
    bool all = strcasecmp(tags, "all") == 0, wildcard = *tags && tags[strlen(tags) - 1] == '*';
    if (wildcard)
        tags[strlen(tags) - 1] = '\0';
    for (size_t set = 0; set < LOG_TAG_SET_COUNT; set++)
        matches[set] = all || wildcard || count_parts(log_tag_set_names[set], ',') == count_parts(tags, '+');
    for (const char *tag; !all && (tag = strsep(&tags, "+"));) {
        if (!list_has(hotspot_tags, tag))
            return error_set(err, "Invalid tag '%s' in log selection.", tag);
        for (size_t set = 0; set < LOG_TAG_SET_COUNT; set++)
            matches[set] &= list_has(log_tag_set_names[set], tag);
    }
    return true;
}

static bool select_level(struct log_output *output, const char *selection, struct error *err)
{
    AUTO_FREE char *tags = must_strdup(selection);
    char *level_name = tags;
    strsep(&level_name, "=");
    enum log_level level = LOG_OFF;
    while (strcasecmp(log_level_names[level], level_name ?: "info") != 0)
        if (level++ == LOG_TRACE)
            return error_set(err, "Invalid level '%s' in log selection.", level_name);
    bool matches[LOG_TAG_SET_COUNT], any = false;
    if (!match_tags(tags, matches, err))
        return false;
    for (size_t set = 0; set < LOG_TAG_SET_COUNT; set++) {
        any |= matches[set];
        if (matches[set])
            output->levels[set] = level;
    }
    if (!any && level > LOG_WARNING)
        vm_warning("this VM logs nothing for the selection %s; see -Xlog:help", selection);
    return true;
}

static bool parse_decorators(char *list, unsigned *chosen, struct error *err)
{
    *chosen = *list ? 0 : DEFAULT_DECORATORS;
    if (!*list || strcasecmp(list, "none") == 0)
        return true;
    for (const char *name; (name = strsep(&list, ","));) {
        size_t i = 0;
        while (strcasecmp(decorators[i].name, name) != 0 && strcasecmp(decorators[i].abbreviation, name) != 0)
            if (++i == DECORATOR_COUNT)
                return error_set(err, "Invalid decorator '%s'.", name);
        *chosen |= 1U << i;
    }
    return true;
}

static bool parse_file_options(char *list, struct log_output *output, struct error *err)
{
    for (char *value; (value = strsep(&list, ",")) && *value;) {
        const char *key = strsep(&value, "=");
        uint64_t *setting = strcmp(key, "filesize") == 0    ? &output->file_size
                            : strcmp(key, "filecount") == 0 ? &output->file_count
                                                            : NULL;
        if (!setting)
            return error_set(err, "Invalid option '%s' for log file output.", key);
        if (!value || !flag_parse_size(value, setting) || output->file_count > MOST_FILES)
            return error_set(err, "Invalid value for the log file's %s.", key);
    }
    return true;
}

static struct log_output *find_output(char *name, char *options, struct error *err)
{
    if (!*name)
        return &standard_output;
    if (strncmp(name, "file=", strlen("file=")) == 0)
        name += strlen("file=");
    size_t length = strlen(name);
    if (length >= 2 && name[0] == '"' && name[length - 1] == '"') {
        name[length - 1] = '\0';
        name++;
    }
    for (struct log_output *output = outputs; output; output = output->next)
        if (strcmp(output->name, name) == 0)
            return output;
    struct log_output file = { outputs, name, .file_size = DEFAULT_FILE_SIZE,
                               .file_count = DEFAULT_FILE_COUNT };
    if (!parse_file_options(options, &file, err) || !log_output_open_file(&file, err)) {
        free(file.path);
        return NULL;
    }
    file.name = must_strdup(name);
    outputs = NEW(struct log_output);
    *outputs = file;
    return outputs;
}

/* A colon between quotes belongs to a file's name. */
static char *next_field(char **rest)
{
    char *field = *rest, *at = field;
    for (bool quoted = false; *at && (quoted || *at != ':'); at++)
        quoted ^= *at == '"';
    *rest = *at ? at + 1 : at;
    *at = '\0';
    return field;
}

static bool configure_output(const char *text, struct error *err)
{
    AUTO_FREE char *copy = must_strdup(text);
    char *rest = copy, *selections = next_field(&rest), *name = next_field(&rest);
    unsigned chosen_decorators;
    if (!parse_decorators(next_field(&rest), &chosen_decorators, err))
        return false;
    struct log_output *output = find_output(name, rest, err);
    if (!output)
        return false;
    output->decorators = chosen_decorators;
    if (!*selections)
        return select_level(output, "all", err);
    for (const char *selection; (selection = strsep(&selections, ","));)
        if (!select_level(output, selection, err))
            return false;
    return true;
}

bool log_configure(const char *text, struct error *err)
{
    MUTEX_SCOPE(&lock);
    bool disable = strcmp(text, "disable") == 0;
    /* Asynchronous logging changes when lines are written, not which. */
    if (!disable && strcmp(text, "async") != 0 && !configure_output(text, err))
        return false;
    for (size_t set = 0; set < LOG_TAG_SET_COUNT; set++) {
        uint8_t level = LOG_OFF;
        for (struct log_output *output = outputs; output; output = output->next) {
            if (disable)
                output->levels[set] = LOG_OFF;
            level = MAX(level, output->levels[set]);
        }
        log_levels[set] = level;
    }
    return true;
}

void log_print_help(void)
{
    puts("Usage: -Xlog[:[selection,...][:[output][:[decorator,...][:option,...]]]], or -Xlog:disable\n"
         "A selection is tag[+tag...][*][=level], or all. Without * it matches exactly those tags.\n"
         "Levels: off error warning info debug trace\n"
         "Outputs: stdout stderr file=NAME, where %p stands for the pid and %t for the start time\n"
         "Options of a file: filesize=20M filecount=5");
    fputs("Decorators: none", stdout);
    for (size_t i = 0; i < DECORATOR_COUNT; i++)
        printf(" %s (%s)", decorators[i].name, decorators[i].abbreviation);
    puts("\nThe sets of tags that this VM writes to:");
    for (size_t set = 0; set < LOG_TAG_SET_COUNT; set++)
        printf("  %s\n", log_tag_set_names[set]);
    fflush(stdout);
}
