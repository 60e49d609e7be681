import java.security.MessageDigest;

/** One thread that hashes all the time, which cjvm does in C. */
public class Digest {
    public static void main(String[] args) throws Exception {
        MessageDigest digest = MessageDigest.getInstance("SHA-512");
        Tangle.start("hasher", () -> work(digest));
        Idle.ready();
    }

    static void work(MessageDigest digest) {
        for (byte[] block = new byte[1 << 16]; ; ) digest.update(block);
    }
}
