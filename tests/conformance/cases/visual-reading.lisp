;; run 5
;; Text is cut into words and runs of punctuation, which are read from left to right; size is rounded as a 32-bit float.
(clear-all)

(define-model visual-reading
(sgp :seed (1 0) :visual-num-finsts 20)
(chunk-type task step)
(goal-focus (isa task step 1))
(p find
   =goal> step 1
 ==>
   =goal> step 2
   +visual-location> :attended nil screen-y lowest screen-x lowest)
(p attend
   =goal> step 2
   =visual-location> screen-x =x size =size
 ==>
   =goal> step 3
   +visual> cmd move-attention screen-pos =visual-location
   !output! (=x =size))
(p read
   =goal> step 3
   =visual> value =word
 ==>
   =goal> step 1
   !output! (=word))
)
