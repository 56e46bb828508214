<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Identity;

class TokenHolder
{
    public function __construct(
        private readonly Standing $standing,
        private readonly ?int $secondsLeft,
    ) {
    }

    /** @return \Storehand\Companion\Api\Data\Identity\Standing */
    public function getStanding(): Standing
    {
        return $this->standing;
    }

    /**
     * Null for an integration's token, which does not expire.
     *
     * @return int|null
     */
    public function getSecondsLeft(): ?int
    {
        return $this->secondsLeft;
    }
}
