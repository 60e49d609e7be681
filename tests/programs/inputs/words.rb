require 'json'
require 'set'

words = File.read('words.txt').downcase.scan(/\w+/)
puts JSON.generate(words.group_by(&:itself).transform_values(&:size).sort_by { |word, count| [-count, word] }.first(5).to_h)
puts words.each_slice(10).map { |slice| Thread.new { slice.to_set.size } }.map(&:value).inspect
fibonacci = Enumerator.new { |out| a, b = 0, 1; loop { out << a; a, b = b, a + b } }
puts fibonacci.lazy.select(&:even?).first(40).last, java.util.TreeSet.new(words).first
