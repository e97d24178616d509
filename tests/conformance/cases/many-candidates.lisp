;; run 1.5
;; Thirty noisy candidates with partial matching, spreading and decay, scored as arrays.
(clear-all)

(define-model many-candidates
(sgp :seed (9 0) :esc t :bll 0.5 :ans 0.4 :mp 1.5 :mas 4 :ga 1 :lf 0.3 :rt -4)
(chunk-type tile shade row)
(chunk-type search shade row waiting)
(define-chunks pale dusky dark)
(add-dm
 (pale0 shade pale row 0) (dusky0 shade dusky row 0) (dark0 shade dark row 0)
 (pale1 shade pale row 1) (dusky1 shade dusky row 1) (dark1 shade dark row 1)
 (pale2 shade pale row 2) (dusky2 shade dusky row 2) (dark2 shade dark row 2)
 (pale3 shade pale row 3) (dusky3 shade dusky row 3) (dark3 shade dark row 3)
 (pale4 shade pale row 4) (dusky4 shade dusky row 4) (dark4 shade dark row 4)
 (pale5 shade pale row 5) (dusky5 shade dusky row 5) (dark5 shade dark row 5)
 (pale6 shade pale row 6) (dusky6 shade dusky row 6) (dark6 shade dark row 6)
 (pale7 shade pale row 7) (dusky7 shade dusky row 7) (dark7 shade dark row 7)
 (pale8 shade pale row 8) (dusky8 shade dusky row 8) (dark8 shade dark row 8)
 (pale9 shade pale row 9) (dusky9 shade dusky row 9) (dark9 shade dark row 9))
(set-all-base-levels 3 -60)
(set-similarities (pale dusky -0.4) (dusky dark -0.4))
(goal-focus (shade dusky row 0))
(p ask =goal> shade =s row =r waiting nil ==> =goal> waiting t +retrieval> shade =s row =r)
(p move =goal> waiting t =retrieval> shade =s row =r
 ==> !bind! =next (mod (+ =r 3) 10) =goal> shade =s row =next waiting nil)
)
