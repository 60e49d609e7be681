import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Random;

/** H2 in memory: inserts, updates through an index, and a join. */
public class Database {
    public static void main(String[] args) throws SQLException {
        Random random = new Random(1);
        try (Connection db = DriverManager.getConnection("jdbc:h2:mem:"); Statement sql = db.createStatement()) {
            sql.execute("create table customer(id int primary key, region varchar(20), credit bigint)");
            sql.execute("create table sale(id int primary key, customer int references customer, amount int)");
            sql.execute("insert into customer select x, 'region ' || mod(x, 7), 0 from system_range(0, 499)");
            PreparedStatement sell = db.prepareStatement("insert into sale values (?, ?, ?)");
            PreparedStatement charge = db.prepareStatement("update customer set credit = credit + ? where id = ?");
            for (int sale = 0; sale < 4000; sale++) {
                int customer = random.nextInt(500), amount = random.nextInt(1000);
                run(sell, sale, customer, amount);
                run(charge, amount, customer);
            }
            ResultSet totals = sql.executeQuery("select region, sum(amount), max(credit) from sale"
                    + " join customer c on c.id = sale.customer group by region order by region");
            while (totals.next())
                System.out.println(totals.getString(1) + " " + totals.getLong(2) + " " + totals.getLong(3));
        }
    }

    static void run(PreparedStatement statement, int... values) throws SQLException {
        for (int i = 0; i < values.length; i++)
            statement.setInt(i + 1, values[i]);
        statement.executeUpdate();
    }
}
