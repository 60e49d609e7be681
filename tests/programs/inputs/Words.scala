object Words {
  case class Tally(word: String, count: Int)

  def main(args: Array[String]): Unit = {
    val words = "\\w+".r.findAllIn(scala.io.Source.fromFile("words.txt").mkString.toLowerCase).toList
    val tallies = for ((word, all) <- words.groupBy(identity).toList) yield Tally(word, all.size)
    tallies.sortBy { case Tally(word, count) => (-count, word) }.take(5).foreach(println)
  }
}
