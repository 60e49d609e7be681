#include "vm/boot/inert_flags.h"

#include "agent/base/alloc.h"

#include <fnmatch.h>
#include <string.h>

/* Shell patterns, apart by spaces. The first row that matches counts. */
static const struct {
    enum foreign_flag kind;
    const char *patterns;
} families[] = {
    { FOREIGN_COLLECTOR, "UseG1GC UseZGC UseShenandoahGC UseEpsilonGC" },
    { FOREIGN_MISSING,
      "FlightRecorder FlightRecorderOptions StartFlightRecording NativeMemoryTracking PrintNMTStatistics "
      "OnError OnOutOfMemoryError HeapDumpBeforeFullGC HeapDumpAfterFullGC PrintClassHistogram "
      "ArchiveClassesAtExit DumpSharedSpaces DumpLoadedClassList RequireSharedSpaces WhiteBoxAPI EnableJVMCI "
      "UseJVMCICompiler AbortVMOn* *DTrace* AllocateHeapAt Flags PauseAt* PerfDataSave* SelfDestructTimer "
      "ShowHiddenFrames ShowMessageBoxOnError PrintFlagsInitial PrintFlagsRanges "
      "PrintStringTableStatistics" },
    /* Compilers */
    { FOREIGN_INERT,
      "Tier[0-4]* Tiered* C[12]* CI[A-Z]* *Compil* *Inlin* *Intrinsic* *CodeCache* *CodeHeap* *Loop* Opto* "
      "*TypeProfile* Profile* PerMethod* PerBytecode* *OnStackReplace* *EscapeAnalysis Eliminate* "
      "AutoBoxCacheMax OptimizeStringConcat OptimizeFill OmitStackTraceInFastThrow DebugNonSafepoints "
      "PreserveFramePointer TrustFinalNonStaticFields RangeCheckElimination MaxNodeLimit MaxTrivialSize "
      "NodeLimitFudgeFactor MaxVectorSize UseSuperWord UseAVX UseSSE* UseAES UseSHA UseFMA Use*Instruction "
      "UseCounterDecay UseInterpreter Rewrite* AllocatePrefetch* PrintAssembly* UseFastJNIAccessors" },
    /* Class data sharing */
    { FOREIGN_INERT,
      "UseSharedSpaces VerifySharedSpaces SharedArchiveFile SharedClassListFile SharedBaseAddress" },
    /* Other collectors, and finer points of ours */
    { FOREIGN_INERT,
      "G1[A-Z]* Z[A-Z]* Shenandoah* Epsilon* ConcGCThreads InitiatingHeapOccupancyPercent "
      "GCPauseIntervalMillis "
      "ExplicitGCInvokesConcurrent ClassUnloadingWithConcurrentMark *StringDeduplication* ParallelRefProc* "
      "UseDynamicNumberOfGCThreads ScavengeBeforeFullGC AdaptiveSize* UseAdaptive* "
      "UsePSAdaptiveSurvivorSizePolicy "
      "InitialSurvivorRatio MinSurvivorRatio InitialTenuringThreshold *TLAB* *PLAB* GCLocker* MarkSweep* "
      "MarkStackSize* MinHeapDeltaBytes SoftMaxHeapSize UseCondCardMark UseMaximumCompactionOnSystemGC "
      "*ActAsServerClassMachine UseNUMA* UseLargePages LargePageSizeInBytes UseHugeTLBFS UseSHM "
      "HeapBaseMinAddress CompressedClassSpaceSize M??MetaspaceFreeRatio M??MetaspaceExpansion "
      "MetaspaceReclaimPolicy TrimNativeHeapInterval" },
    /* Threads, locks and the rest of the runtime */
    { FOREIGN_INERT,
      "*BiasedLocking* UseHeavyMonitors *Contended* *ThreadPriorit* JavaPriority* VMThreadStackSize "
      "Stack*Pages "
      "Guaranteed*Interval SafepointTimeout* MaxFDLimit StartAttachListener EnableDynamicAgentLoading "
      "PerfDataMemorySize PerfDataSamplingInterval SymbolTableSize CreateCoredumpOnCrash "
      "ExtensiveErrorReports "
      "DisplayVMOutput* PrintWarnings AllowUserSignalHandlers UseSignalChaining "
      "UnlockDiagnosticVMOptions UnlockExperimentalVMOptions" },
};

enum foreign_flag foreign_flag_kind(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        AUTO_FREE char *patterns = must_strdup(families[i].patterns);
        for (char *rest = patterns, *pattern; (pattern = strsep(&rest, " "));)
            if (fnmatch(pattern, name, 0) == 0)
                return families[i].kind;
    }
    return FOREIGN_UNKNOWN;
}
