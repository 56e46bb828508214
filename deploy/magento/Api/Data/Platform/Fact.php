<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Platform;

class Fact
{
    public function __construct(
        private readonly string $name,
        private readonly string $value,
    ) {
    }

    /** @return string */
    public function getName(): string
    {
        return $this->name;
    }

    /** @return string */
    public function getValue(): string
    {
        return $this->value;
    }
}
