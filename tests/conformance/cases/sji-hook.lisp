;; run 5
;; :sji-hook, for few and for many candidates, over computed and hand-set strengths.
(clear-all)
(defun strength (j i)
  (when (eq j 'x) (case i (near 2.5) (far -0.5) (w7 3))))
(define-model sji-hook
(sgp :esc t :mas 2 :ga 1 :rt -5 :lf 0.2 :nsji nil :sji-hook strength)
(chunk-type task step item group)
(define-chunks x y)
(add-dm (near group 1 item y) (far group 1 item x) (plain group 2 item y))
(add-dm
 (w0 group 3 step 0) (w1 group 3 step 1) (w2 group 3 step 2) (w3 group 3 step 3)
 (w4 group 3 step 4) (w5 group 3 step 5) (w6 group 3 step 6) (w7 group 3 step 7)
 (w8 group 3 step 8) (w9 group 3 step 9) (w10 group 3 step 10) (w11 group 3 step 11)
 (w12 group 3 step 12) (w13 group 3 step 13) (w14 group 3 step 14) (w15 group 3 step 15)
 (w16 group 3 step 16) (w17 group 3 step 17) (w18 group 3 step 18) (w19 group 3 step 19)
 (w20 group 3 step 20) (w21 group 3 step 21) (w22 group 3 step 22) (w23 group 3 step 23)
 (w24 group 3 step 24) (w25 group 3 step 25) (w26 group 3 step 26) (w27 group 3 step 27))
(add-sji (x far 4) (x plain 1))
(goal-focus (step 1 item x))
(p ask =goal> step =n < step 4 ?retrieval> state free buffer empty
   ==> +retrieval> group =n)
(p next =goal> step =n =retrieval>
   ==> !bind! =m (1+ =n) =goal> step =m))
