;; run 8
;; Compiling a rule that stores one retrieval and requests the next, while reading and typing.
(define-model mixed-chained-recall
(sgp :seed (6 0) :esc t :epl t :ul t :egs 0.3 :nu 2 :bll 0.5 :ans 0.2 :lf 0.1 :rt -3)
(chunk-type letter name next)
(chunk-type trial step seen)
(add-dm (a name "a" next "b") (b name "b" next "c") (c name "c" next "a"))
(goal-focus (step 1))
(p look =goal> step 1 =visual-location> ?visual> state free
 ==> =goal> step 2 +visual> cmd move-attention screen-pos =visual-location)
(p read =goal> step 2 =visual> value =name ==> =goal> step 3 +retrieval> name =name)
(p follow =goal> step 3 =retrieval> next =next
 ==> =goal> step 4 seen =retrieval +retrieval> name =next)
(p type =goal> step 4 =retrieval> name =name ?manual> state free
 ==> =goal> step 5 +manual> cmd press-key key =name +visual> cmd clear)
(p report =goal> step 5 seen =letter !eval! t ==> !output! =letter =goal> step 1)
(spp report :reward 3)
)
