(defparameter *task-screens*
  '((:show (("dog" 149 100 black)) :ms 2000 :next-on "j" :key "j" :rewards (nil 2.0))
    (:ms 1000 :if-wrong ((("!" 155 100 black))))
    (:ms 300)
    (:show (("émeu" 145 100 black)) :ms 2000 :next-on "f" :key "f" :rewards (nil 2.0))
    (:ms 1000 :if-wrong ((("!" 155 100 black))))
    (:ms 300)
    (:show (("blick" 141 100 black)) :ms 2000 :next-on "f" :key "f" :rewards (nil 2.0))
    (:ms 1000 :if-wrong ((("!" 155 100 black))))
    (:ms 300)
    (:show (("\"\\" 152 100 red)) :ms 2000)
    (:ms 300)))

(define-model words
(chunk-type word form)

(sgp :seed (5 0) :esc t :lf 0.05 :ans 0.2 :rt -1 :ul t)
(chunk-type task step)
(define-chunks read decide)
(goal-focus (step read))
(attend-visual-coordinates 160 106)
(p read =goal> step read =visual> value =letters color black
 ==> =goal> step decide +retrieval> isa word form =letters)
(p yes =goal> step decide =retrieval> ==> =goal> step read +manual> cmd press-key key "j")
(p no =goal> step decide ?retrieval> buffer failure
 ==> =goal> step read +manual> cmd press-key key "f")

(add-dm
 (word-dog form "dog")
 (word-2 form "émeu"))

(set-base-levels
 (word-dog -0.1892)
 (word-2 -3.8781))

(start-task-screens)
)
;; (define-model unused (p idle ==> !stop!))

