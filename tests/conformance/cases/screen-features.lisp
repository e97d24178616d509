;; run 3
;; Features with slots and types of their own, beside a window's text.
(define-model screen-features
  (sgp :seed (1 0) :visual-num-finsts 20 :visual-finst-span 20 :do-not-harvest goal)
  (chunk-type task step)
  (define-chunks (start step 0))
  (goal-focus start)
  (chunk-type (shape-location (:include visual-location)) regular)
  (chunk-type (shape (:include visual-object)) sides (shape t))
  (define-chunks (shape) (square) (polygon))
  (p find =goal> ?visual-location> buffer empty - state error ?visual> state free buffer empty
    ==> +visual-location> :attended nil screen-x lowest)
  (p attend =goal> =visual-location> kind =k screen-x =x screen-y =y size =s ?visual> state free
    ==> +visual> cmd move-attention screen-pos =visual-location !output! (=k =x =y =s))
  (p read =goal> =visual> value =v ==> !output! (=v))
  (p count =goal> =visual> shape t sides =n ==> !output! (=n sides))
  (spp count :u 1)
  (sgp :esc t))
