<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Config;

class Option
{
    public function __construct(
        private readonly string $value,
        private readonly string $label,
    ) {
    }

    /** @return string */
    public function getValue(): string
    {
        return $this->value;
    }

    /** @return string */
    public function getLabel(): string
    {
        return $this->label;
    }
}
