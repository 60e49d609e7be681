/* The native half of JniCrash. */
#include <jni.h>

JNIEXPORT void JNICALL Java_JniCrash_scribble(JNIEnv *env, jclass class, jlong address)
{
    (void)env;
    (void)class;
    *(volatile jlong *)address = 1;
}
