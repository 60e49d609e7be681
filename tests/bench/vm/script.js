// Closures, objects, strings and sorting, for Rhino. The argument is the number of rounds.
function queens(size, placed) {
    if (placed.length === size)
        return 1;
    var ways = 0;
    for (var column = 0; column < size; column++) {
        var safe = placed.every(function (other, row) {
            return other !== column && Math.abs(other - column) !== placed.length - row;
        });
        if (safe)
            ways += queens(size, placed.concat([column]));
    }
    return ways;
}

function commonest(count) {
    var seen = {};
    for (var i = 0; i < count; i++) {
        var word = (i * i % 1009).toString(36).replace(/\d/g, "_");
        seen[word] = (seen[word] || 0) + 1;
    }
    var words = Object.keys(seen).sort(function (a, b) {
        return seen[b] - seen[a] || (a < b ? -1 : 1);
    });
    return JSON.stringify(JSON.parse(JSON.stringify(words)).slice(0, 5));
}

for (var round = 0; round < (arguments[0] || 2); round++)
    print(queens(7, []), commonest(5000));
