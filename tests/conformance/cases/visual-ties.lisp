;; run 5
;; Under :seed, ties are drawn by position for a request, in reverse after lowest or highest, and by age for stuffing.
(clear-all)

(define-model visual-ties
(sgp :seed (7 0) :visual-num-finsts 9 :randomize-time t)
(chunk-type task step)
(goal-focus (isa task step 1))
(p find-any
   =goal> step 1
 ==>
   =goal> step 2
   +visual-location> :attended nil)
(p attend
   =goal> step 2
   =visual-location>
 ==>
   =goal> step 3
   +visual> cmd move-attention screen-pos =visual-location)
(p find-narrow
   =goal> step 3
   =visual> value =word
 ==>
   =goal> step 4
   !output! (=word)
   +visual-location> :attended nil width lowest)
(p attend-narrow
   =goal> step 4
   =visual-location>
 ==>
   =goal> step 5
   +visual> cmd move-attention screen-pos =visual-location)
(p read
   =goal> step 5
   =visual> value =word
 ==>
   =goal> step 1
   !output! (=word))
)
