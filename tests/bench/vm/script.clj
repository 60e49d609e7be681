;; Persistent maps, lazy sequences and multimethods.
(defmulti cost :kind)
(defmethod cost :flat [order] (:amount order))
(defmethod cost :taxed [order] (* (:amount order) 6/5))

(def orders (for [id (range 20000)] {:id id :kind (if (even? id) :flat :taxed) :city (mod id 13) :amount (mod (* id 31) 1000)}))

(println (reduce (fn [totals order] (update totals (:city order) (fnil + 0) (cost order))) (sorted-map) orders))
(println (->> orders (sort-by (juxt :amount :id)) (map :id) distinct (take 5)))
