;; run 2
;; times of the temporal, speech and motor modules that are not whole milliseconds
(clear-all)
(define-model m
(sgp :seed (2 0) :time-master-start-increment .0904 :time-mult 2 :syllable-rate .1004
     :motor-initiation-time .0125 :key-closure-time .0065)
(install-device '("motor" "keyboard")) (chunk-type job step) (goal-focus (step 1))
(p go =goal> step 1 ==> =goal> step 2 +temporal> isa time +manual> cmd press-key key "j"
   +vocal> cmd speak string "a rather long sentence"))
