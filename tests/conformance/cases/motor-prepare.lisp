;; run 10
;; Preparing without moving, executing twice, and clear in the midst of a preparation.
(clear-all)
(define-model motor-prepare
  (install-device '("motor" "keyboard"))

  (chunk-type task step)
  (goal-focus (step 1))

  (p nothing-ready
    =goal> step 1
  ==>
    =goal> step 2
    +manual> cmd execute)

  (p prepare-hand
    =goal> step 2
  ==>
    =goal> step 3
    +manual> cmd prepare style punch hand right)

  (p prepare-finger
    =goal> step 3
  ==>
    =goal> step 4
    +manual> cmd prepare style punch hand right finger ring)

  (p go
    =goal> step 4
    ?manual> state free last-command prepare
  ==>
    =goal> step 5
    +manual> cmd execute)

  (p go-again
    =goal> step 5
    ?manual> preparation free
  ==>
    =goal> step 6
    +manual> cmd execute)

  (p start-another
    =goal> step 6
    ?manual> preparation free
  ==>
    =goal> step 7
    +manual> cmd press-key key q)

  (p think-better
    =goal> step 7
    ?manual> preparation busy
  ==>
    =goal> step 8
    +manual> cmd clear)

  (p after-clear
    =goal> step 8
    ?manual> state free last-command none
  ==>
    =goal> step 9
    +manual> cmd press-key key l))
