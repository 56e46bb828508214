<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Reviews;

class Vote
{
    public function __construct(
        private readonly string $rating,
        private readonly int $stars,
    ) {
    }

    /** @return string */
    public function getRating(): string
    {
        return $this->rating;
    }

    /** @return int */
    public function getStars(): int
    {
        return $this->stars;
    }
}
