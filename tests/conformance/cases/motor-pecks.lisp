;; run 10
;; A peck leaves its finger on the new key, a peck-recoil does not, and hand-to-home restores it.
(clear-all)
(define-model motor-pecks
  (install-device '("motor" "keyboard"))
  (sgp :motor-feature-prep-time 0.04 :motor-burst-time 0.06 :peck-fitts-coeff 0.09)

  (chunk-type task step)
  (goal-focus (step 1))

  (p reach-and-return
    =goal> step 1
  ==>
    =goal> step 2
    +manual> cmd peck-recoil hand left finger index r 2 theta -1.57)

  (p reach-and-stay
    =goal> step 2
  ==>
    =goal> step 3
    +manual> cmd peck hand left finger index r 1 theta 0)

  (p mistype
    =goal> step 3
  ==>
    =goal> step 4
    +manual> cmd press-key key f)

  (p restore
    =goal> step 4
  ==>
    =goal> step 5
    +manual> cmd hand-to-home hand left)

  (p restore-again
    =goal> step 5
    ?manual> preparation free
  ==>
    =goal> step 6
    +manual> cmd hand-to-home hand left)

  (p type
    =goal> step 6
  ==>
    =goal> step 7
    +manual> cmd punch hand left finger index))
