;; run 3
;; Attention returns to a retrieved location, and picks the most alike of two overlapping words there.
(clear-all)

(define-model visual-remembered-place
(sgp :seed (10 0))
(chunk-type task step)
(goal-focus (isa task step 1))
(p store-the-place
   =goal> step 1
   =visual-location>
 ==>
   =goal> step 2
   +visual> cmd clear-scene-change)
(p recall-the-place
   =goal> step 2
   ?visual> scene-change t
 ==>
   =goal> step 3
   +retrieval> kind text)
(p look-there
   =goal> step 3
   =retrieval>
 ==>
   =goal> step 4
   +visual> cmd move-attention screen-pos =retrieval)
(p read
   =goal> step 4
   =visual> value =word
 ==>
   =goal> step 5
   !output! (=word))
)
