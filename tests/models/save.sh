#!/bin/sh
# Saves a model of each kind in the current directory, each with its data and its predictions.
set -eu

# Prints $1 rows of a low-discrepancy sequence. `ring` depends on x and y, `stripe` on x + y, `band`
# on x, and `cost` exponentially on x.
generate_table() {
    awk -v row_count="$1" 'function draw(step) { return int(2000 * (row * step % 1)) / 1000 - 1 }
    BEGIN {
        print "x,y,noise,plan,joined,ring,stripe,band,cost"
        for (row = 1; row <= row_count; row++) {
            x = draw(0.856675); y = draw(0.733892); noise = draw(0.628707)
            printf "%.3f,%.3f,%s,", x, y, row % 20 == 7 ? "NA" : sprintf("%.3f", noise)
            printf "%s,2024-03-%02d,", row % 3 ? "basic" : "pro", 1 + row * 11 % 28
            printf "%s,", (x * x + y * y < 0.6 ? "in" : "out")
            printf "%s,", (sin(3 * (x + y)) > 0 ? "dark" : "light")
            printf "%s,%.2f\n", (x < -0.3 ? "low" : x < 0.3 ? "middle" : "high"), exp(4 * x + 4)
        }
    }'
}

generate_reviews() {
    awk 'BEGIN {
        split("the parcel,my order,this item,a second box,one more delivery", subjects, ",")
        split("was late and broken,came early and works well", verdicts, ",")
        split("on Monday,last week,as usual,once again,in the rain,at noon,for me", endings, ",")
        print "review\tlabel"
        for (row = 0; row < 70; row++) {
            printf "%s %s %s\t", subjects[1 + row % 5], verdicts[1 + row % 2], endings[1 + row % 7]
            print (row % 2 ? "good" : "bad")
        }
    }'
}

# Fits standard input with these flags, and predicts the file $2.
save_model() {
    name=$1 data=$2
    shift 2
    widemargin fit - --quiet --model "$name.json" "$@" >/dev/null
    widemargin predict "$name.json" "$data" --quiet --output "$name.csv"
}

# Fits $2 rows of the table to predict the column $3, without the other targets.
save_table_model() {
    name=$1 row_count=$2 target=$3
    shift 3
    other_targets=$(printf 'ring\nstripe\nband\ncost\n' | grep -vx "$target" | paste -sd, -)
    generate_table "$row_count" |
        save_model "$name" table.csv --target "$target" --ignore "$other_targets" --holdout 0 "$@"
}

generate_table 30 >table.csv
generate_reviews >reviews.tsv
cp ../1/sparse.txt .

save_table_model diagonal-metric 100 ring --kernel laplacian
save_table_model full-metric 150 stripe --kernel rbf
save_table_model ensemble 60 ring --effort thorough --probabilities
save_table_model partitioned 5000 band --solver partitioned --ignore noise,plan,joined --c 1000 --gamma 0.5
save_table_model partitioned-regression 5000 cost --task regression --solver partitioned \
    --ignore noise,plan,joined --c 100 --gamma 4 --epsilon 200
save_table_model linear 60 band --learner linear
save_table_model perceptron 60 band --learner perceptron
save_table_model threshold 60 ring --effort fast --probabilities --positive in --threshold 0.3
save_table_model pairwise 60 band --effort fast --probabilities --kernel polynomial --prune on
save_table_model softmax 60 band --learner linear --probabilities
save_table_model log-target 80 cost --task regression --kernel rbf --no-metric-learning
save_model anomaly table.csv --task anomaly --contamination 0.2 <table.csv
save_model text reviews.tsv --holdout 0 <reviews.tsv
save_model sparse sparse.txt --holdout 0 --c 4 --gamma 0.25 <sparse.txt
