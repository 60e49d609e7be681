import java.lang.reflect.Method;

/** Three parked virtual threads, and one that stays on its carrier. Needs Java 21, and so uses reflection. */
public class Virtual {
    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 3; i++) Tangle.awaitState(start("parked-" + i, Tangle::parkForever), Thread.State.WAITING);
        start("mounted", Hot::spin);
        while (Hot.turns == 0) Thread.sleep(1);
        Idle.ready();
    }

    static Thread start(String name, Runnable body) throws Exception {
        Method start = Thread.class.getMethod("startVirtualThread", Runnable.class);
        Thread thread = (Thread) start.invoke(null, body);
        thread.setName(name);
        return thread;
    }
}
