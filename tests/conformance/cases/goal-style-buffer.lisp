;; run 1
;; A declared goal-style buffer: requests, changes, spreading and harvesting.
(clear-all)

(define-module scratch (scratch) nil :version "1" :documentation "A second goal."
  :query goal-style-query :request goal-style-request :buffer-mod goal-style-mod-request)

(define-model goal-style-buffer
(sgp :seed (4 0) :esc t :mas 3 :scratch-activation 2 :lf 0.5)
(chunk-type task step item)
(define-chunks apple pear)
(add-dm (likes-apple item apple) (likes-pear item pear))
(goal-focus (step 0))
(p jot =goal> step 0 ?scratch> buffer empty ==> =goal> step 1 +scratch> item apple +temporal> isa time)
(p amend =goal> step 1 =scratch> item apple
 ==> =goal> step 2 *scratch> item pear +temporal> cmd clear +retrieval> - item nil)
(p compare =goal> step 2 =scratch> item =i =retrieval> item =i ==> !output! (=scratch holds =i) -goal>)
)
