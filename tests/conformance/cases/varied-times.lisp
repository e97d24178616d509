;; run 3
;; :randomize-time 2 on attention shifts, the imaginal delay and key presses, under a seed.
(clear-all)

(define-model varied-times
(sgp :seed (7 0) :randomize-time 2 :vidt t :vpft t :imaginal-delay 0.285 :auto-attend t)
(chunk-type job step)
(chunk-type note letter)
(goal-focus (isa job step 1))
(p find =goal> step 1 ?visual> state free ==> =goal> step 2 +visual-location> :attended nil)
(p read =goal> step 2 =visual> value =v ==> =goal> step 3 +imaginal> letter =v)
(p type =goal> step 3 =imaginal> letter =v ==> =goal> step 1 +manual> cmd press-key key =v)
)
