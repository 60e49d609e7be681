#include "tools/cjstat/views.h"

#include "agent/base/clock.h"
#include "agent/readers/counters.h"

#include <math.h>
#include <string.h>

#define UTILISATION "S0 S1 E O M CCS YGC YGCT FGC FGCT CGC CGCT GCT"

const struct view views[VIEW_COUNT] = {
    { "-class", "classes loaded and unloaded", "Loaded Bytes Unloaded Bytes/unloaded Time" },
    { "-compiler", "compilations", "Compiled Failed Invalid Time/compiler FailedType FailedMethod" },
    { "-gc", "capacity and use of each space, and collections",
      "S0C S1C S0U S1U EC EU OC OU MC MU CCSC CCSU YGC YGCT FGC FGCT CGC CGCT GCT" },
    { "-gccapacity", "least, greatest and current capacities",
      "NGCMN NGCMX NGC S0C S1C/left EC OGCMN OGCMX OGC OC MCMN MCMX MC CCSMN CCSMX CCSC YGC FGC CGC" },
    { "-gccause", "-gcutil, with the causes of the last and the current collection",
      UTILISATION " LGCC GCC" },
    { "-gcmetacapacity", "capacities of the metaspace",
      "MCMN MCMX MC CCSMN CCSMX CCSC YGC FGC FGCT CGC CGCT GCT" },
    { "-gcnew", "the young generation", "S0C S1C S0U S1U TT MTT DSS EC EU YGC YGCT" },
    { "-gcnewcapacity", "capacities of the young generation",
      "NGCMN NGCMX NGC S0CMX S0C S1CMX S1C ECMX EC YGC FGC CGC" },
    { "-gcold", "the old generation and the metaspace", "MC MU CCSC CCSU OC OU YGC FGC FGCT CGC CGCT GCT" },
    { "-gcoldcapacity", "capacities of the old generation", "OGCMN OGCMX OGC OC YGC FGC FGCT CGC CGCT GCT" },
    { "-gcutil", "how full each space is, and collections", UTILISATION },
    { "-printcompilation", "the method compiled last", "Compiled Size Type Method" },
};

#define YOUNG "sun.gc.generation.0."
#define EDEN YOUNG "space.0."
#define SURVIVOR_0 YOUNG "space.1."
#define SURVIVOR_1 YOUNG "space.2."
#define OLD "sun.gc.generation.1."
#define OLD_SPACE OLD "space.0."
#define META "sun.gc.metaspace."
#define CLASSES "sun.gc.compressedclassspace."
#define COLLECTOR "sun.gc.collector."

static const struct column columns[] = {
    { "Timestamp/left", UPTIME, 15, 1 },

    { "Loaded", COUNT, 6, 0, { "java.cls.loadedClasses", "java.cls.sharedLoadedClasses" } },
    { "Bytes", KILOBYTES, 7, 1, { "sun.cls.loadedBytes", "sun.cls.sharedLoadedBytes" } },
    { "Unloaded", COUNT, 8, 0, { "java.cls.unloadedClasses", "java.cls.sharedUnloadedClasses" } },
    { "Bytes/unloaded", KILOBYTES, 7, 1, { "sun.cls.unloadedBytes", "sun.cls.sharedUnloadedBytes" } },
    { "Time", SECONDS, 10, 2, { "sun.cls.time" } },

    { "Compiled", COUNT, 8, 0, { "sun.ci.totalCompiles" } },
    { "Failed", COUNT, 6, 0, { "sun.ci.totalBailouts" } },
    { "Invalid", COUNT, 7, 0, { "sun.ci.totalInvalidates" } },
    { "Time/compiler", SECONDS, 8, 2, { "java.ci.totalTime" } },
    { "FailedType", COUNT, 10, 0, { "sun.ci.lastFailedType" } },
    { "FailedMethod", TEXT, 12, 0, { "sun.ci.lastFailedMethod" } },
    { "Size", COUNT, 6, 0, { "sun.ci.lastSize" } },
    { "Type", COUNT, 4, 0, { "sun.ci.lastType" } },
    { "Method", TEXT, 6, 0, { "sun.ci.lastMethod" } },

    { "NGCMN", KILOBYTES, 12, 1, { YOUNG "minCapacity" } },
    { "NGCMX", KILOBYTES, 12, 1, { YOUNG "maxCapacity" } },
    { "NGC", KILOBYTES, 12, 1, { YOUNG "capacity" } },
    { "ECMX", KILOBYTES, 12, 1, { EDEN "maxCapacity" } },
    { "EC", KILOBYTES, 12, 1, { EDEN "capacity" } },
    { "EU", KILOBYTES, 12, 1, { EDEN "used" } },
    { "E", PERCENT, 6, 2, { EDEN "used", EDEN "capacity" } },
    { "S0CMX", KILOBYTES, 11, 1, { SURVIVOR_0 "maxCapacity" } },
    { "S0C", KILOBYTES, 11, 1, { SURVIVOR_0 "capacity" } },
    { "S0U", KILOBYTES, 11, 1, { SURVIVOR_0 "used" } },
    { "S0", PERCENT, 6, 2, { SURVIVOR_0 "used", SURVIVOR_0 "capacity" } },
    { "S1CMX", KILOBYTES, 11, 1, { SURVIVOR_1 "maxCapacity" } },
    { "S1C", KILOBYTES, 11, 1, { SURVIVOR_1 "capacity" } },
    { "S1C/left", KILOBYTES, 11, 1, { SURVIVOR_1 "capacity" } },
    { "S1U", KILOBYTES, 11, 1, { SURVIVOR_1 "used" } },
    { "S1", PERCENT, 6, 2, { SURVIVOR_1 "used", SURVIVOR_1 "capacity" } },
    { "TT", COUNT, 2, 0, { "sun.gc.policy.tenuringThreshold" } },
    { "MTT", COUNT, 3, 0, { "sun.gc.policy.maxTenuringThreshold" } },
    { "DSS", KILOBYTES, 11, 1, { "sun.gc.policy.desiredSurvivorSize" } },

    { "OGCMN", KILOBYTES, 12, 1, { OLD "minCapacity" } },
    { "OGCMX", KILOBYTES, 12, 1, { OLD "maxCapacity" } },
    { "OGC", KILOBYTES, 12, 1, { OLD "capacity" } },
    { "OC", KILOBYTES, 12, 1, { OLD_SPACE "capacity" } },
    { "OU", KILOBYTES, 12, 1, { OLD_SPACE "used" } },
    { "O", PERCENT, 6, 2, { OLD_SPACE "used", OLD_SPACE "capacity" } },

    { "MCMN", KILOBYTES, 10, 1, { META "minCapacity" } },
    { "MCMX", KILOBYTES, 10, 1, { META "maxCapacity" } },
    { "MC", KILOBYTES, 10, 1, { META "capacity" } },
    { "MU", KILOBYTES, 10, 1, { META "used" } },
    { "M", PERCENT, 6, 2, { META "used", META "capacity" } },
    { "CCSMN", KILOBYTES, 9, 1, { CLASSES "minCapacity" } },
    { "CCSMX", KILOBYTES, 9, 1, { CLASSES "maxCapacity" } },
    { "CCSC", KILOBYTES, 9, 1, { CLASSES "capacity" } },
    { "CCSU", KILOBYTES, 9, 1, { CLASSES "used" } },
    { "CCS", PERCENT, 6, 2, { CLASSES "used", CLASSES "capacity" } },

    { "YGC", COUNT, 6, 0, { COLLECTOR "0.invocations" } },
    { "YGCT", SECONDS, 9, 3, { COLLECTOR "0.time" } },
    { "FGC", COUNT, 5, 0, { COLLECTOR "1.invocations" } },
    { "FGCT", SECONDS, 9, 3, { COLLECTOR "1.time" } },
    { "CGC", COUNT, 5, 0, { COLLECTOR "2.invocations" } },
    { "CGCT", SECONDS, 9, 3, { COLLECTOR "2.time" } },
    { "GCT", PAUSES, 9, 3, { COLLECTOR "0.time", COLLECTOR "1.time", COLLECTOR "2.time" } },
    { "LGCC", TEXT, 20, 0, { "sun.gc.lastCause" } },
    { "GCC", TEXT, 20, 0, { "sun.gc.cause" } },
};

const struct column *column_find(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        if (strcmp(columns[i].key, key) == 0)
            return &columns[i];
    return NULL;
}

static double value_of(const struct perfdata *data, const char *name)
{
    const struct counter *counter = perfdata_find(data, name);
    return counter && !counter->text && counter_age(data, name) != COUNTER_UNSET ? (double)counter->number
                                                                                 : NAN;
}

static double sum_of(const struct column *column, const struct perfdata *data)
{
    double sum = 0;
    for (size_t i = 0; i < COUNT_OF(column->counters) && column->counters[i]; i++) {
        double value = value_of(data, column->counters[i]);
        sum += column->formula == PAUSES && isnan(value) ? 0 : value;
    }
    return sum;
}

static double compute(const struct column *column, const struct perfdata *data)
{
    switch (column->formula) {
    case COUNT:
        return sum_of(column, data);
    case KILOBYTES:
        return sum_of(column, data) / KIB;
    case SECONDS:
    case PAUSES:
        return sum_of(column, data) / value_of(data, "sun.os.hrt.frequency");
    case PERCENT:
        return 100 * value_of(data, column->counters[0]) / value_of(data, column->counters[1]);
    case UPTIME: /* from the clock, since the counter of ticks stands still in a stopped JVM */
        return ((double)clock_read(CLOCK_REALTIME) / NS_PER_MS - value_of(data, "sun.rt.createVmBeginTime")) /
               1000;
    default:
        return NAN;
    }
}

struct cell column_evaluate(const struct column *column, const struct perfdata *data)
{
    const char *first = column->counters[0];
    if (column->formula == TEXT)
        return (struct cell){ NAN, perfdata_text(data, "%s", first) };
    double number = compute(column, data);
    bool lags = first && strstr(first, ".space.") && counter_age(data, first) == COUNTER_FROM_LAST_COLLECTION;
    return (struct cell){ isfinite(number) ? number : NAN, NULL, lags && isfinite(number) };
}
