;; Reads a word, or is given an amount, recalls a like instance, presses a key and stores its own.
(clear-all)
(define-model instances
  (sgp :v nil :esc t :bll 0.5 :ans 0.25 :mp 2 :rt -10 :lf 0.1 :egs 0.5 :ul t :er t
       :sim-hook "closeness" :cache-sim-hook-results t)
  (chunk-type job step amount)
  (chunk-type instance amount word)
  (define-chunks idle recall answer wait)
  (add-dm (first isa instance amount 0))
  (goal-focus (step idle))
  (install-device '("motor" "keyboard"))

  (p look =goal> step idle =visual-location> ?visual> state free
   ==> +visual> cmd move-attention screen-pos =visual-location)
  (p read =goal> step idle =visual> value =word
   ==> =goal> step recall amount 1 +imaginal> word =word)
  (p recall =goal> step recall amount =amount
   ==> =goal> step answer +retrieval> amount =amount)
  (p answer =goal> step answer amount =amount =retrieval> ?manual> state free
   ==> =goal> step idle +manual> cmd press-key key "f" +imaginal> amount =amount)
  (p wait =goal> step wait ==> =goal> step idle +temporal> ticks 0)
  (p store ?imaginal> buffer full ==> -imaginal>)
  (spp answer :reward 1))
