/** Crashes in native code, for the test of crash reports. */
public class JniCrash {
    static native void scribble(long address);

    public static void main(String[] args) {
        System.loadLibrary("jni_crash");
        scribble(24);
    }
}
