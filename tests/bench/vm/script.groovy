// Dynamic dispatch, closures and interpolated strings.
class Order { int id; String city; int amount }

def orders = (0..<8000).collect { new Order(id: it, city: "city${it % 13}", amount: it * 31 % 1000) }
println orders.findAll { it.amount > 100 }.groupBy { it.city }.collectEntries { city, all -> [city, all*.amount.sum()] }
println orders.sort { a, b -> a.amount <=> b.amount ?: b.id <=> a.id }.take(5)*.id
