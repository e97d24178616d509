;; run 1
;; The less common ways to write commands: -fct forms, lists for spp, pdisable.
(clear-all)

(define-model command-forms
"A model may start with a description."
(sgp-fct '(:esc t :ul t :lhst nil))
(chunk-type task "What is being done." step)
(no-output (add-dm (isa task step 9) (spare "A documented chunk." isa task step 8)))
(set-buffer-chunk 'imaginal (car (define-chunks (isa task step 5))) nil)
(goal-focus-fct (car (define-chunks (isa task step 0))))
(define-p fetch =goal> step 0 ?imaginal> buffer unrequested ==> =goal> step 1 +retrieval> step 9)
(p shortcut =goal> step 0 ==> -goal>)
(p finish =goal> step 1 =retrieval> =imaginal> ==> !output! =imaginal -goal>)
(spp (fetch :u 1 :at 0.1) ((shortcut finish) :u 5 :reward 2))
(pdisable shortcut)
)
