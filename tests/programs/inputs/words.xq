<words>{
  for $word in tokenize(lower-case(unparsed-text('words.txt')), '\W+')[.]
  group by $key := $word
  order by count($word) descending, $key
  return <word count="{count($word)}">{$key}</word>
}</words>
