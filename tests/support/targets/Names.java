/** Threads whose names trouble parsers and terminals. */
public class Names {
    public static void main(String[] args) throws InterruptedException {
        String[] names = {
            "say \"hi\" #1 prio=5",
            "two\nlines",
            "blank\n\n\"line",
            "\u001b[31mred\u009b\r",
            "订单处理线程-数据库连接池",
            "rocket \uD83D\uDE80",
            "a-long-common-prefix-1",
            "a-long-common-prefix-2",
            "",
            "long" + new String(new char[3000]).replace('\0', 'g'),
        };
        for (String name : names) Tangle.awaitState(Tangle.start(name, Tangle::parkForever), Thread.State.WAITING);
        Idle.ready();
    }
}
