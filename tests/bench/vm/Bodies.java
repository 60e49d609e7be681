import java.util.Random;

/** Floating point: bodies that attract each other. */
public class Bodies {
    double x, y, z, vx, vy, vz, mass;

    void attract(Bodies other, double step) {
        double dx = x - other.x, dy = y - other.y, dz = z - other.z;
        double squared = dx * dx + dy * dy + dz * dz + 0.01;
        double pull = step * other.mass / (squared * Math.sqrt(squared));
        vx -= dx * pull;
        vy -= dy * pull;
        vz -= dz * pull;
    }

    public static void main(String[] args) {
        Random random = new Random(1);
        Bodies[] bodies = new Bodies[20];
        for (int i = 0; i < bodies.length; i++) {
            Bodies body = bodies[i] = new Bodies();
            body.x = random.nextDouble();
            body.y = random.nextDouble();
            body.z = random.nextDouble();
            body.mass = random.nextDouble();
        }
        double step = 1e-4;
        for (int tick = 0; tick < 30_000; tick++) {
            for (Bodies body : bodies)
                for (Bodies other : bodies)
                    body.attract(other, step);
            for (Bodies body : bodies) {
                body.x += body.vx * step;
                body.y += body.vy * step;
                body.z += body.vz * step;
            }
        }
        System.out.println(Double.toHexString(bodies[0].x));
    }
}
