(require '[clojure.string :as text] '[clojure.pprint :refer [pprint]])
(def words (re-seq #"\w+" (text/lower-case (slurp "words.txt"))))
(def total (agent 0))
(doseq [word words] (send total + (count word)))
(await total)
(pprint {:commonest (take 5 (sort-by (juxt (comp - val) key) (frequencies words)))
         :letters @total
         :product (reduce *' (pmap inc (range 30)))})
(shutdown-agents)
