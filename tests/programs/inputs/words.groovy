import groovy.json.JsonOutput
import groovy.transform.Canonical

@Canonical class Tally { String word; int count }

def tallies = new File('words.txt').text.toLowerCase().findAll(/\w+/).countBy { it }.collect { new Tally(it.key, it.value) }
println tallies.sort { a, b -> b.count <=> a.count ?: a.word <=> b.word }.take(5)
println JsonOutput.toJson(tallies.groupBy { it.word.size() }.collectEntries { [it.key, it.value*.word] })
