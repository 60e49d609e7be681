/* A program that hosts a JVM, and catches SIGQUIT for itself. Usage: embed LIBJVM CLASS [OPTION...] */
#include <dlfcn.h>
#include <err.h>
#include <jni.h>
#include <signal.h>
#include <unistd.h>

enum { MOST_OPTIONS = 16 };

static void quit(int signal)
{
    _exit(signal);
}

int main(int argc, char **argv)
{
    if (argc < 3 || argc > 3 + MOST_OPTIONS)
        errx(2, "usage: embed LIBJVM CLASS [OPTION...]");
    signal(SIGQUIT, quit);
    void *library = dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL);
    typeof(JNI_CreateJavaVM) *create = library ? dlsym(library, "JNI_CreateJavaVM") : NULL;
    if (!create)
        errx(1, "%s", dlerror());

    JavaVMOption options[MOST_OPTIONS] = { 0 };
    for (int i = 3; i < argc; i++)
        options[i - 3].optionString = argv[i];
    JavaVM *vm;
    JNIEnv *env;
    if (create(&vm, (void **)&env, &(JavaVMInitArgs){ JNI_VERSION_1_8, argc - 3, options }) != JNI_OK)
        errx(1, "cannot create the JVM");
    jclass program = (*env)->FindClass(env, argv[2]);
    jmethodID entry =
        program ? (*env)->GetStaticMethodID(env, program, "main", "([Ljava/lang/String;)V") : NULL;
    if (entry)
        (*env)->CallStaticVoidMethod(env, program, entry, NULL);
    (*env)->ExceptionDescribe(env);
    return 1;
}
