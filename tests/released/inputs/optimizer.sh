# shellcheck shell=sh
sed 's/tosa.minimum/tosa.maximum/; s/tf.AddV2/tf.Sub/; s/tf.Mul/tf.Sub/'
