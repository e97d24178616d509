;;; The model of odd_or_even.py. It reads the digit, recalls its parity, and presses a key.

(clear-all)

(define-model odd-or-even
  (sgp :v nil :esc t :bll 0.5 :lf 0.15 :ans 0.1 :rt -5)
  (chunk-type task state key)
  (chunk-type fact digit parity)
  (define-chunks (ready) (reading) (recalling) (responding) (odd) (even))
  (add-dm (digit "1" parity odd) (digit "2" parity even) (digit "3" parity odd)
          (digit "4" parity even) (digit "5" parity odd) (digit "6" parity even)
          (digit "7" parity odd) (digit "8" parity even))
  (set-all-base-levels 1 -20)
  (goal-focus (state ready))

  (p look
     =goal> state ready
     =visual-location>
     ?visual> state free
   ==>
     +visual> cmd move-attention screen-pos =visual-location
     =goal> state reading)

  (p recall
     =goal> state reading
     =visual> value =digit
   ==>
     +retrieval> digit =digit
     =goal> state recalling)

  (p choose-odd
     =goal> state recalling
     =retrieval> parity odd
   ==>
     =goal> state responding key "f")

  (p choose-even
     =goal> state recalling
     =retrieval> parity even
   ==>
     =goal> state responding key "j")

  (p press
     =goal> state responding key =key
     ?manual> state free
   ==>
     +manual> cmd press-key key =key
     =goal> state ready))
